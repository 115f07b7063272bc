"""The modules' panels. They bind controls to a Logic, and are the only code that uses Qt."""
