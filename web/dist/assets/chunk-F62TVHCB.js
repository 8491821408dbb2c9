import{A as r}from"./chunk-CIPEYUHZ.js";r(`.folders{height:min(18rem,.4 * var(--screen));margin:0 -10px;padding:3px;overflow-y:auto}
`);
