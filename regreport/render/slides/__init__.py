"""PowerPoint alone: masters, slides, and which blocks go on which slide."""
