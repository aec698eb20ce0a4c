"""Training the gated LSTM-CNN."""
