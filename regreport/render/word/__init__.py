"""The Word report. `word_painter` turns blocks into `content`, which `word_file` writes."""
