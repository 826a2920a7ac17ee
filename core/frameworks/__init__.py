"""Small recognisers that find tables and writes in a file's facts."""
