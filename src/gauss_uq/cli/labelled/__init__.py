"""What `evaluate` and `calibrate` share: both read a file of labelled rows."""
