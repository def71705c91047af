"""What must stay together, and the folds that keep it so."""
