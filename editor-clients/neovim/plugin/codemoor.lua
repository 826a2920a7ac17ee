if vim.fn.has("nvim-0.11") == 1 and not vim.g.codemoor_disable then
  vim.lsp.enable("codemoor")
end
