"""The gated LSTM-CNN of Mundotiya, Singh and Singh (2018)."""
