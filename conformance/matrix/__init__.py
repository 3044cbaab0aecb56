"""Times each feature through each interface, on four sizes of input, beside the peers."""
