/**
 * Chrome and Firefox make the page smaller for an on-screen keyboard, as its viewport tag asks. Safari lays the
 * keyboard over the page and pans it, so the app fits itself into what is left.
 */
export function avoidKeyboard(): void {
  const view = visualViewport;
  if (!view) return;
  const root = document.documentElement;
  const fit = () => {
    // Someone who has pinched to zoom wants to pan over the page as it is.
    const taken = view.scale > 1.01 ? 0 : Math.max(0, Math.round(root.clientHeight - view.height));
    const panned = Math.min(taken, view.offsetTop);
    root.style.setProperty('--panned', `${panned}px`);
    root.style.setProperty('--covered', `${taken - panned}px`);
  };
  view.addEventListener('resize', fit);
  view.addEventListener('scroll', fit);
  fit();
}
