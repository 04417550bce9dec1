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
  // The presenter view changes the type's size without a resize, so a box that is sized by both is watched.
  const probe = document.body.appendChild(document.createElement("div"));
  probe.style.cssText = "position: fixed; top: 0; width: 100vw; height: 1rem; visibility: hidden";
  const observer = new ResizeObserver(settle);
  observer.observe(probe);
  return () => {
    clearTimeout(timer);
    observer.disconnect();
    probe.remove();
  };
}
