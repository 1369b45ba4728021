"""Objects as stimuli: equalised, and with a look."""
