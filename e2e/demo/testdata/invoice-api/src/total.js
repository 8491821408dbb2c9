/** Returns an invoice's total in cents, with tax. */
export function total(lines, taxRate) {
  const net = lines.reduce((sum, line) => sum + line.cents * line.quantity, 0);
  const tax = Math.floor(net * taxRate);
  return net + tax;
}
