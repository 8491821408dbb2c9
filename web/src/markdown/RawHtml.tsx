import DOMPurify from 'dompurify';
import type { VNode } from 'preact';
import { formattingTags, safeSchemes } from './safe';

DOMPurify.addHook('afterSanitizeAttributes', (element) => {
  if (!element.hasAttribute('href')) return;
  element.setAttribute('target', '_blank');
  element.setAttribute('rel', 'noopener noreferrer');
});

/** HTML that a model wrote. It gets no class, style or id, with which it could pass for the app's own. */
export function RawHtml({ html }: { html: string }): VNode {
  const clean = DOMPurify.sanitize(html, {
    ALLOWED_TAGS: formattingTags,
    ALLOWED_ATTR: ['href', 'title'],
    ALLOWED_URI_REGEXP: safeSchemes,
    ALLOW_ARIA_ATTR: false,
    ALLOW_DATA_ATTR: false,
  });
  return <span dangerouslySetInnerHTML={{ __html: clean }} />;
}
