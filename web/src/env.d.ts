declare module '*.css';

interface Window {
  early: import('./early').Early;
}
