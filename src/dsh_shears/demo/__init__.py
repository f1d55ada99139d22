"""The real host on a scratch home with a scripted model, for `shears demo`. The tests build on both."""
