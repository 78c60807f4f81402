"""`nonanswer app`: a project folder in the browser."""
