import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { streamed, words } from './support/chat.js';
import { expect, test } from './support/test.js';

const fence = '```';
const document = `# Title

Some *emphasis*, **strength**, \`code & <b>\`, a [link](https://example.com/?a=1&b=2), &copy; and List<T>.

1. first

2. second
   - [x] nested

${fence}go
func main() {

	return "<done>"
}
${fence}

| Left | Right |
|:--|--:|
| a | 1 |

> quoted
lazily

Underlined
---

Last words.`;

/** A script that sends a text in pieces of a few characters, a frame apart. */
function trickle(text, size) {
  const pieces = text.match(new RegExp(`[^>]{1,${size}}|>`, 'gs'));
  // A ">" would end its step early, so it stays inside one, with what follows it.
  return pieces
    .join('\0')
    .replaceAll('>\0', '>')
    .split('\0')
    .map((piece) => `<<say ${piece}>><<sleep 12>>`)
    .join('');
}

test('Markdown is drawn and highlighted, the same while it streams as when it is whole', async ({
  chat,
  context,
  machine,
  page,
}) => {
  await chat.send(`${trickle(document, 3)}<<wait whole>>`);
  const answer = chat.answers.locator('.markdown');
  await expect(answer).toContainText('Last words.');
  await expect(answer.locator('.hljs-keyword').first()).toHaveText('func');
  const streaming = await answer.innerHTML();
  await machine.release('whole');
  await chat.answered('Last words.');
  await page.reload();
  await expect(answer.locator('.hljs-keyword').first()).toHaveText('func');
  expect(await answer.innerHTML()).toBe(streaming);

  await expect(answer.getByRole('heading')).toHaveText(['Title', 'Underlined']);
  await expect(answer.locator('p').first()).toHaveText('Some emphasis, strength, code & <b>, a link, © and List<T>.');
  await expect(answer.getByRole('link')).toHaveAttribute('href', 'https://example.com/?a=1&b=2');
  await expect(answer.locator('ol > li')).toHaveCount(2);
  await expect(answer.getByRole('checkbox')).toBeChecked();
  await expect(answer.getByRole('cell')).toHaveText(['a', '1']);

  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  const labels = await chat.recordLabels();
  await chat.button('Copy code').click();
  await expect.poll(labels).toContain('Copied');
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe('func main() {\n\n\treturn "<done>"\n}');
});

test('a very long paragraph and list lose nothing while they stream in parts, and end whole', async ({
  chat,
  machine,
}) => {
  const paragraph = streamed(700);
  const items = Array.from({ length: 130 }, (_, index) => `item number ${index}`);
  const text = `${paragraph}\n\n${items.map((item, index) => `${index + 1}. ${item}`).join('\n')}`;
  await chat.message.fill('load the parser');
  await chat.send(`${trickle(text, 100)}<<wait whole>>`);
  await expect(chat.answers).toContainText('item number 129');
  await expect(chat.answers.locator('.continued').first()).toBeVisible();
  expect(await words(chat.answers)).toBe(`${paragraph} ${items.join(' ')}`);
  await machine.release('whole');
  await expect(chat.answers.locator('p')).toHaveText([paragraph]);
  await expect(chat.answers.locator('ol')).toHaveCount(1);
});

test.describe('even without the CSP', () => {
  test.use({ bypassCSP: true });

  test('nothing that a model or a user writes runs, loads or passes for the app', async ({ chat, page }) => {
    const requested = [];
    page.on('request', (request) => request.url().includes('planted') && requested.push(request.url()));
    const blocks = [
      '<script>window.planted = 1</script>',
      '<img src="/planted" onerror="window.planted = 1">',
      '<div class="approval" style="position:fixed" onclick="window.planted = 1"><img src="/planted"><button>Allow</button></div>',
      '<iframe src="/planted"></iframe>',
      '[script](javascript:window.planted=1) [coded](&#106;avascript:window.planted=1) [local](/planted)',
      'Press <kbd>Esc</kbd> <a href="javascript:window.planted=1">here</a> ![inline](/planted)',
      '<b>Beside</b> ![a <img src=/planted>](https://example.com/planted.png)',
      '![chart](https://example.com/planted.png)',
      `${fence}html"><img src=/planted>\n<img src=/planted>\n${fence}`,
      'The end.',
    ];
    await chat.ask(`<<say ${blocks.join('\n\n')}>>`, 'The end.');
    await expect(chat.answers.locator('kbd')).toHaveText('Esc');

    await expect(chat.log.locator('script, img, iframe, [style], [onclick], .approval')).toHaveCount(0);
    await expect(chat.button('Allow')).toHaveCount(0);
    await expect(chat.log.locator('[href]')).toHaveText(['Image: a <img src=/planted>', 'Image: chart']);
    await expect(chat.answers).toContainText('Image: inline');
    expect(await page.evaluate(() => window.planted)).toBeUndefined();
    expect(requested).toEqual([]);
  });
});

test('the view follows the answer until the reader scrolls up', async ({ chat, machine, page }) => {
  await chat.send('<<stream 2000>><<wait more>><<stream 400>><<say The end.>>');
  await expect(chat.answers.getByText('w1999')).toBeInViewport();
  await chat.scroller.hover();
  await page.mouse.wheel(0, -600);
  await expect(chat.button('Jump to latest')).toBeVisible();
  await machine.release('more');
  await chat.answered('The end.');
  expect(await chat.distanceFromEnd()).toBeGreaterThan(500);
  await chat.button('Jump to latest').click();
  await expect(chat.answers.getByText('The end.')).toBeInViewport();
});

test.describe('a long session', () => {
  test.use({ home: { kind: 'long', size: 240 } });

  test('opens at its newest turn, and pages to its first and back without jumping', async ({ chat, machine, page }) => {
    const [id] = machine.generated;
    await page.goto(`${machine.url}/s/${id}`);
    await expect(chat.log.locator('.markdown').getByText('the very last answer')).toBeInViewport();
    expect(await chat.prompts.count()).toBeLessThan(60);

    while (await chat.button('Show earlier turns').count()) {
      const [item, top] = await chat.scroller.evaluate((box) => {
        box.scrollTop = 0;
        const first = box.querySelector('.item');
        return [first.dataset.item, first.getBoundingClientRect().top];
      });
      await expect(chat.log.locator('.item').first()).not.toHaveAttribute('data-item', item);
      const { y } = await chat.log.locator(`[data-item="${item}"]`).boundingBox();
      expect(Math.abs(y - top)).toBeLessThan(2);
    }
    const held = async () => (await chat.prompts.allInnerTexts()).map((text) => Number(/\d+/.exec(text)[0]));
    const seen = new Set(await held());
    expect(seen.size, 'the far end was let go').toBeLessThan(120);

    while (await chat.button('Show later turns').count()) {
      const [item, top] = await chat.scroller.evaluate((box) => {
        box.scrollTop = box.scrollHeight;
        const last = box.querySelector('.item:last-child');
        return [last.dataset.item, last.getBoundingClientRect().top];
      });
      await expect(chat.log.locator('.item').last()).not.toHaveAttribute('data-item', item);
      const { y } = await chat.log.locator(`[data-item="${item}"]`).boundingBox();
      expect(Math.abs(y - top)).toBeLessThan(2);
      for (const turn of await held()) seen.add(turn);
    }
    expect([...seen]).toEqual(Array.from({ length: 240 }, (_, index) => index + 1));
    expect(await held()).not.toContain(1);
  });

  test('shows no turn that another tab has rewound, however far back it has paged', async ({
    chat,
    context,
    machine,
    page,
  }) => {
    const [id] = machine.generated;
    const workspace = join(machine.copilotHome, 'session-state', id, 'workspace.yaml');
    await writeFile(workspace, (await readFile(workspace, 'utf8')).replace(/^cwd: .*/m, `cwd: ${machine.work}`));
    const other = await context.newPage();
    for (const tab of [page, other]) {
      await tab.goto(`${machine.url}/s/${id}`);
      await expect(tab.locator('.markdown').getByText('the very last answer')).toBeInViewport();
      // Scrolling keeps the view away from "Show later turns", which would load them if it came near.
      while (!(await tab.getByRole('button', { name: 'Show later turns' }).count())) {
        const first = await tab.locator('.scroller').evaluate((box) => {
          box.scrollTop = 0;
          return box.querySelector('.item').dataset.item;
        });
        await expect(tab.locator('.item').first()).not.toHaveAttribute('data-item', first);
      }
    }
    const gone = await chat.log.locator('.item').last().getAttribute('data-item');
    await other.getByRole('button', { name: 'Try this turn again' }).nth(5).click();
    await other.getByRole('button', { name: 'Rewind to here' }).click();
    await expect(page.locator(`[data-item="${gone}"]`)).toHaveCount(0);
    await expect(chat.button('Show later turns')).toHaveCount(0);
  });

  test('opens at the turn that a search found, and reads on to its end', async ({ chat, page }) => {
    await chat.button('Sessions').click();
    await page.getByRole('searchbox').fill('turn177');
    await page
      .getByRole('link')
      .filter({ has: page.locator('mark') })
      .click();
    await expect(chat.prompts.filter({ hasText: 'turn177 ' })).toBeInViewport();
    await expect(async () => {
      await chat.scroller.evaluate((box) => box.scrollTo(0, box.scrollHeight));
      expect(await chat.answers.last().innerText()).toContain('the very last answer');
    }).toPass({ intervals: [100] });
    const turns = (await chat.prompts.allInnerTexts()).map((text) => Number(/\d+/.exec(text)[0]));
    expect(turns).toEqual(turns.map((_, index) => 241 - turns.length + index));
    expect(turns).toContain(177);
  });
});
