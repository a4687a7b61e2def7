"""What every Office format can use: DrawingML, editable charts, and spreadsheet cells."""
