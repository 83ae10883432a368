"""Files of class ids."""
