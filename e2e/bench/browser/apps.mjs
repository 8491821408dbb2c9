// How to sign in to each app, and where the parts of its page are, and the accessible names of its buttons.
import assert from 'node:assert/strict';

async function post(request, path, data) {
  const response = await request.post(path, { data });
  assert.ok(response.ok(), `${path}: ${await response.text()}`);
}

export const apps = {
  hangar: {
    signIn(request, link) {
      return post(request, '/api/auth/redeem', { token: new URL(link).hash.replace('#link=', '') });
    },
    selectors: {
      message: '[aria-label="Message"]',
      conversation: '[role="log"][aria-label="Conversation"]',
      panel: 'dialog',
      scroller: '.scroller',
      filter: '[aria-label="Filter files"]',
    },
    buttons: { send: 'Send', sessions: 'Sessions', showAll: 'Show all', changes: 'Changes' },
  },
  unleashed: {
    async signIn(request) {
      await post(request, '/auth/device/start');
      await post(request, '/auth/device/poll');
    },
    selectors: {
      message: 'textarea',
      conversation: '.messages',
      panel: '.sheet-panel',
    },
    buttons: { send: 'Send message', sessions: 'Sessions', resume: 'Resume Session' },
  },
};
