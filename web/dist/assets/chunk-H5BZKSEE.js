import{x as o}from"./chunk-V5FLYZEH.js";o(`.folders{height:min(18rem,40dvh);margin:0 -10px;padding:3px;overflow-y:auto}
`);
