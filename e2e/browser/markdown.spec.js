// The streaming parser alone, in an empty page, on more texts than whole turns could carry.
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { build } from 'esbuild';

const harness = `
  import { h, render } from 'preact';
  import { Markdown } from './markdown/Markdown';
  window.draw = (box, text, streaming) => render(h(Markdown, { text, streaming }), box);
`;

const blocks = [
  'A plain paragraph.',
  'Two *lines*\nof **text** with `code`.',
  '# A heading',
  'Underlined\n===',
  '- a\n- b\n  - c',
  '- loose\n\n- list',
  '1. one\n\n   more of one\n2. two',
  '10. ten',
  '```\nfenced\n\n# not a heading\n```',
  '    indented\n\n    code',
  '> quote\n> > deeper',
  '| a | b |\n|---|--:|\n| 1 | 2 |',
  '***',
  '[link](https://example.com) and https://example.com/x',
  '日本語の段落。',
];
const gaps = ['\n\n', '\n\n', '\n', '\n\n\n', '\r\n\r\n', '\n \n'];

test.beforeEach(async ({ page }) => {
  const { outputFiles } = await build({
    stdin: { contents: harness, resolveDir: join(import.meta.dirname, '../../web/src') },
    bundle: true,
    write: false,
    loader: { '.css': 'empty' },
  });
  await page.addScriptTag({ content: outputFiles[0].text });
});

test('wherever a text is cut, streaming draws what a whole parse does', async ({ page }) => {
  const mismatch = await page.evaluate(
    ({ blocks, gaps }) => {
      let seed = 1;
      const random = (below) => {
        seed = (seed * 48271) % 2147483647;
        return seed % below;
      };
      const pick = (list) => list[random(list.length)];
      for (let round = 0; round < 300; round++) {
        const text = `${Array.from({ length: 6 }, () => pick(blocks) + pick(gaps)).join('')}\n\nThe end.\n`;
        const [streamed, whole] = [document.createElement('div'), document.createElement('div')];
        for (let end = 0; end < text.length; end += 1 + random(8)) window.draw(streamed, text.slice(0, end), true);
        window.draw(streamed, text, true);
        window.draw(whole, text, false);
        // An open code block is in pieces, which is no difference to a reader.
        for (const piece of streamed.querySelectorAll('.piece')) piece.replaceWith(piece.textContent);
        if (streamed.innerHTML !== whole.innerHTML)
          return { text, streamed: streamed.innerHTML, whole: whole.innerHTML };
      }
      return null;
    },
    { blocks, gaps },
  );
  expect(mismatch).toBeNull();
});

for (const [shape, start, piece] of [
  ['paragraphs', '', 'some *words* here\n\n'],
  ['one paragraph', '', 'some *words* here '],
  ['one paragraph without spaces', '', '日本語の文章です。'],
  ['one list', '', '- some *words* here\n'],
  ['one code block', '```\n', 'some words here\n'],
]) {
  test(`a late token of ${shape} rewrites only a little of the page`, async ({ page }) => {
    const { rewritten, shown } = await page.evaluate(
      ({ start, piece }) => {
        const box = document.createElement('div');
        for (let count = 50; count <= 2000; count += 50) window.draw(box, start + piece.repeat(count), true);
        const observer = new MutationObserver(() => {});
        observer.observe(box, { subtree: true, childList: true, characterData: true });
        window.draw(box, `${start + piece.repeat(2000)}more`, true);
        // The browser lays out again the block that holds a change.
        const sizes = observer.takeRecords().map(({ target, addedNodes }) => {
          const changed = addedNodes[0] ?? target;
          const block = (changed.closest ? changed : changed.parentElement).closest('p, ul, .piece');
          return block?.textContent.length ?? 0;
        });
        return { rewritten: Math.max(...sizes), shown: box.textContent.length };
      },
      { start, piece },
    );
    expect(shown).toBeGreaterThan(17_000);
    expect(rewritten).toBeGreaterThan(0);
    expect(rewritten).toBeLessThan(2500);
  });
}
