export const field = document.getElementById('message') as HTMLTextAreaElement;

/** Changes the composer's text as typing would, and leaves the caret `back` characters before the end of the change. */
export function replaceText(start: number, end: number, text: string, back = 0): void {
  if (field.readOnly) return;
  field.focus();
  field.setRangeText(text, start, end, 'end');
  field.setSelectionRange(field.selectionEnd - back, field.selectionEnd - back);
  field.dispatchEvent(new Event('input'));
}
