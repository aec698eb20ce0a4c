"""From members' out-of-fold scores to calibrated models and a bundle."""
