import assert from 'node:assert/strict';
import test from 'node:test';
import { total } from '../src/total.js';

test('an empty invoice costs nothing', () => {
  assert.equal(total([], 0.2), 0);
});

test('tax is rounded to the nearest cent', () => {
  assert.equal(total([{ cents: 1999, quantity: 1 }], 0.2), 2399);
});
