/** Applies a stylesheet. The build turns each `import './x.css'` into a call of this, which the CSP allows. */
export function adopt(css: string): void {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  document.adoptedStyleSheets.push(sheet);
}
