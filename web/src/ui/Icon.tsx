import type { VNode } from 'preact';
import './ui.css';

const paths = {
  back: 'M15 6l-6 6 6 6',
  branch: 'M7 3v12a3 3 0 1 0 .01 0M17 4a3 3 0 1 0 .01 0M17 10c0 4-4 4-8.5 5.5',
  check: 'M5 12.5l4.5 4.5L19 7.5',
  checklist: 'M4 7l2 2 3-4M4 16l2 2 3-4M13 8h7M13 17h7',
  chevron: 'M9 6l6 6-6 6',
  close: 'M6 6l12 12M18 6L6 18',
  compose: 'M11 4H7a3 3 0 0 0-3 3v10a3 3 0 0 0 3 3h10a3 3 0 0 0 3-3v-4M10 14l1-4 7-7 3 3-7 7z',
  copy: 'M11 9h7a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2h-7a2 2 0 0 1-2-2v-7a2 2 0 0 1 2-2zM5 15l-1-1V6a2 2 0 0 1 2-2h8l1 1',
  diff: 'M12 4v10M7 9h10M7 19h10',
  down: 'M12 5v14M6 13l6 6 6-6',
  file: 'M6 3h8l5 5v13H6zM13 3v6h6',
  folder: 'M3 7a2 2 0 0 1 2-2h4l2 3h8a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2z',
  hangar: 'M2 20v-6a10 10 0 0 1 20 0v6zM8 20v-6h8v6',
  inbox: 'M4 13l2.5-8h11l2.5 8v4a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2zM4 13h4.5l1.5 2.5h4l1.5-2.5H20',
  info: 'M12 3a9 9 0 1 0 .01 0M12 11v5M12 8v.01',
  list: 'M4 7h16M4 12h16M4 17h10',
  microphone: 'M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5 11a7 7 0 0 0 14 0M12 18v3',
  pin: 'M9 4h6v6l3 4H6l3-4zM12 14v7',
  plus: 'M12 5v14M5 12h14',
  rewind: 'M9 5L4 10l5 5M4 10h11a5 5 0 0 1 0 10h-3',
  search: 'M11 4a7 7 0 1 0 .01 0M16 16l4 4',
  settings: 'M4 8h8M18 8h2M4 16h2M12 16h8M15 5a3 3 0 1 0 .01 0M9 13a3 3 0 1 0 .01 0',
  shield: 'M12 3l8 3v6c0 4-3 7.5-8 9-5-1.5-8-5-8-9V6zM12 8v4M12 15.5v.01',
  speaker: 'M3 9h4l5-4v14l-5-4H3zM16 9a4 4 0 0 1 0 6M18 5a9 9 0 0 1 0 14',
  stop: 'M8 8h8v8H8z',
  terminal: 'M5 7l5 5-5 5M13 17h6',
  tool: 'M13 3L5 14h6l-1 7 9-11h-6z',
};

export type IconName = keyof typeof paths;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  );
}

export function IconButton({ icon, label, onClick }: { icon: IconName; label: string; onClick(): void }): VNode {
  return (
    <button type="button" class="ghost" aria-label={label} title={label} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}
