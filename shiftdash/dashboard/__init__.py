"""The Streamlit page and its server."""
