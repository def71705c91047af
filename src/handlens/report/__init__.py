"""Pages and figures. Each is one file that loads nothing from anywhere."""
