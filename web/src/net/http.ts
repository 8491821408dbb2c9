import { Refusal, Unreachable } from './failure';

const TIMEOUT_MS = 15_000;

/** Calls the functions' JSON API. It throws a Refusal or Unreachable. */
export async function api<Result>(method: string, path: string, body: unknown = {}): Promise<Result> {
  const response = await fetch(`/api/${path}`, {
    method,
    headers: { 'Content-Type': 'application/json' },
    body: method === 'GET' ? undefined : JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => {
    throw new Unreachable();
  });
  // A proxy's error page is not JSON, and neither is an empty reply.
  const reply = await response.json().catch(() => undefined);
  if (response.ok) return reply;
  const message = reply?.message ?? `The server answered ${response.status}. Try again in a moment.`;
  throw new Refusal(message, reply?.code, response.status);
}
