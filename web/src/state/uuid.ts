/** A random UUID. crypto.randomUUID is missing on a plain-http address, such as one on a home network. */
export function uuid(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(32));
  let used = 0;
  return 'xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx'.replace(/[xy]/g, (slot) => {
    const random = (bytes[used++] as number) & 15;
    return (slot === 'x' ? random : 8 | (random & 3)).toString(16);
  });
}
