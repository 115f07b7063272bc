"""Breaks in the bone contour in ultrasound, having seen only normal bone. Start at `method.examine`."""
