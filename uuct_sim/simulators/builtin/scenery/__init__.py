"""Trees, buildings, cars and furniture: their models, their shadows, and drawing them."""
