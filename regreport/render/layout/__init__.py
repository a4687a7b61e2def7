"""What goes where in each table and chart, worked out once for every format to paint."""
