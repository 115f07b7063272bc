import re


def test_the_demo_runs_every_method_without_a_download(mskai, output, empty_store, no_network):
    code, printed = mskai("demo", "-o", output)
    assert code == 0
    assert {path.parent.name for path in output.glob("*/preview.png")} == {
        "avulsion",
        "bankart",
        "elbow",
        "flexicl",
        "strain",
    }
    assert float(re.search(r"IoU ([\d.]+)", printed)[1]) > 0.95
    assert float(re.search(r"Dice ([\d.]+)", printed)[1]) > 0.85
    assert float(re.search(r"Score ([\d.]+)", printed)[1]) > 0.8
    assert "1 finding(s)" in printed
