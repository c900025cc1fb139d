"""DiMP (Bhat et al., "Learning Discriminative Model Prediction for Tracking"), with small heads on a frozen ResNet.

Boxes in this package are centre x, centre y, width and height, where the top-left pixel's centre is 0.5, 0.5.
"""
