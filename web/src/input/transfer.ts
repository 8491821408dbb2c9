import { Refusal, Unreachable } from '../net/failure';
import type { Upload } from '../protocol';
import { connection } from '../state/chat';

/** A connection that takes no byte for this long is dead, whatever it says. */
const STALL_MS = 30_000;

/** A file, and its path in the upload. */
export interface Part {
  path: string;
  blob: Blob;
}

/** Sends a file or a folder to the worker. It throws a Refusal or Unreachable. */
export async function transfer(parts: Part[], progress: (share: number) => void, signal: AbortSignal): Promise<Upload> {
  const files = parts.map(({ path, blob }) => ({ path, size: blob.size }));
  const upload = await connection.request('upload', { files });
  const skipped = new Set(upload.skipped);
  // Only XMLHttpRequest reports an upload's progress in every browser.
  const request = new XMLHttpRequest();
  await new Promise((resolve) => {
    let stalled: number | undefined;
    const wait = () => {
      clearTimeout(stalled);
      stalled = setTimeout(() => request.abort(), STALL_MS);
    };
    request.open('POST', connection.origin + upload.path);
    request.responseType = 'json';
    request.upload.onprogress = ({ loaded, total }) => {
      wait();
      progress(loaded / total);
    };
    request.onloadend = () => resolve(clearTimeout(stalled));
    signal.onabort = () => request.abort();
    wait();
    // An upload that was removed meanwhile still gives its place back.
    request.send(new Blob(signal.aborted ? [] : parts.flatMap(({ path, blob }) => (skipped.has(path) ? [] : blob))));
  });
  if (request.status === 204) return upload;
  if (request.status === 0) throw new Unreachable();
  const name = upload.attachment.name;
  throw new Refusal(request.response?.message ?? `${name} was not attached: the server answered ${request.status}.`);
}
