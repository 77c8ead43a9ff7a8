"""A Result in, Plotly figures out."""
