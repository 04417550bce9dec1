"""The palette, and maps on a screen and on a slide, with no Streamlit."""
