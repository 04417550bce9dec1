/* Tells the server the size of the page's type, and whether Streamlit has stacked its columns for a phone. */
export default function ({ data, setStateValue }) {
  let told = data, timer;
  const tell = () => {
    const rem = Math.max(15, Math.round(parseFloat(getComputedStyle(document.documentElement).fontSize)));
    const seen = { rem, phone: window.innerWidth <= 640 };
    if (seen.rem !== told.rem || seen.phone !== told.phone) setStateValue("seen", (told = seen));
  };
  const settle = () => {
    clearTimeout(timer);
    timer = setTimeout(tell, 250);
  };
  tell();
  window.addEventListener("resize", settle);
  return () => {
    clearTimeout(timer);
    window.removeEventListener("resize", settle);
  };
}
