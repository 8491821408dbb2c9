/** The HTML that a model may use. None of it loads, runs or submits anything. */
export const formattingTags =
  'a b blockquote br code del details div em hr i ins kbd li mark ol p pre s small span strong sub summary sup table tbody td th thead tr u ul'.split(
    ' ',
  );

export function isFormatting(html: string): boolean {
  return formattingTags.includes(/^\s*<\/?(\w+)/.exec(html)?.[1]?.toLowerCase() ?? '');
}

export const safeSchemes = /^(?:https?:\/\/|mailto:)/i;

/** The address, if following it can do no more than open another site. */
export function safeUrl(address: string): string | undefined {
  return safeSchemes.test(address) ? address : undefined;
}
