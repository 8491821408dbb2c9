import{D as o}from"./chunk-JK6QSMDB.js";o(`.folders{height:min(18rem,40dvh);margin:0 -10px;padding:3px;overflow-y:auto}
`);
