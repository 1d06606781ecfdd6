"""What a capable user would build in place of weldscope."""
