import { signal } from '@preact/signals';

// The stylesheets have the same breakpoint.
const query = matchMedia('(min-width: 900px)');

/** Whether there is room for a sidebar, and for two panes in a panel. */
export const wide = signal(query.matches);

query.onchange = () => {
  wide.value = query.matches;
};
