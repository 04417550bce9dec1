"""Maps and charts in one palette, with no Streamlit."""
