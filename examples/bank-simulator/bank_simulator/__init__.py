"""Four banks that pay each other over a bad network, on Flask and Holdbook."""
