"""Readers and writers: a folder for each kind of data, and here what they share."""
