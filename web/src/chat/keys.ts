/** Whether the device has no pointer but a finger, and so most likely only an on-screen keyboard. */
export function touchOnly(): boolean {
  return matchMedia('(pointer: coarse) and (not (any-pointer: fine))').matches;
}

/** Whether a key press sends the composer's message. */
export function sends(event: KeyboardEvent): boolean {
  // Safari ends a composition before the keydown of the Enter that confirmed it, but gives that key code 229.
  const composing = event.isComposing || event.keyCode === 229;
  if (event.key !== 'Enter' || event.shiftKey || composing || (event.target as Element).id !== 'message') return false;
  // An on-screen keyboard has no Shift-Enter, so there Enter starts a new line.
  return event.ctrlKey || event.metaKey || !touchOnly();
}
