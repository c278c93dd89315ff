vim.lsp.config('covaudit', {
  cmd = { 'covaudit-lsp' },
  filetypes = { 'rust', 'toml' },
  root_markers = { 'Cargo.lock', '.git', 'Cargo.toml' },
})
vim.lsp.enable('covaudit')
vim.lsp.inlay_hint.enable()
