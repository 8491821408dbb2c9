import type { VNode } from 'preact';
import { Icon, type IconName } from '../ui/Icon';

const paths = {
  at: 'M12 8a4 4 0 1 0 .01 0M16 8v5a2.5 2.5 0 0 0 5 0v-1a9 9 0 1 0-4 7.5',
  camera: 'M3 9a2 2 0 0 1 2-2h2l2-3h6l2 3h2a2 2 0 0 1 2 2v9a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2zM12 9.5a3.5 3.5 0 1 0 .01 0',
  image: 'M6 4h12a2 2 0 0 1 2 2v12a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2zM5 19l9-8 6 5M9 9v.01',
  issue: 'M12 3a9 9 0 1 0 .01 0M12 11a1 1 0 1 0 .01 0',
  keyboard: 'M3 6h18v12H3zM7 10h.01M12 10h.01M17 10h.01M8 14.5h8',
  pr: 'M6 3a2.5 2.5 0 1 0 .01 0M6 8v8a2.5 2.5 0 1 0 .01 0M18 16a2.5 2.5 0 1 0 .01 0V9a3 3 0 0 0-3-3h-3l2-2',
  refresh: 'M20 5v5h-5M19.5 10A8 8 0 1 0 19 16',
  slash: 'M15 5L9 19',
};

export type GlyphName = keyof typeof paths | IconName;

/** An icon, including those that the first load has no need of. */
export function Glyph({ name }: { name: GlyphName }): VNode {
  if (!(name in paths)) return <Icon name={name as IconName} />;
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={paths[name as keyof typeof paths]} />
    </svg>
  );
}
