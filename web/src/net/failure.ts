import type { Code } from '../protocol';

/** The server's refusal, in words for the user. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly code?: Code,
    readonly status?: number,
  ) {
    super(message);
  }
}

/** No reply came, so the request may or may not have taken effect. */
export class Unreachable extends Error {
  constructor() {
    super('The server cannot be reached. Check your connection and try again.');
  }
}

export function codeOf(error: unknown): Code | undefined {
  return error instanceof Refusal ? error.code : undefined;
}
