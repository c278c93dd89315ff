-- Runs the set-up beside this file in a real Neovim, on a copy of the example crate.
-- ../test.sh provides the programs.

local here = vim.fs.dirname(vim.fs.abspath(arg[0]))
local crate = vim.fn.tempname() .. '/my crate'
for _, file in ipairs({ 'Cargo.toml', 'covaudit.toml', 'src/lib.rs', 'tests/interp.rs' }) do
  vim.fn.mkdir(vim.fs.dirname(crate .. '/' .. file), 'p')
  assert(vim.uv.fs_copyfile(here .. '/../../examples/interp/' .. file, crate .. '/' .. file))
end

local function eventually(what, holds)
  if not vim.wait(120000, holds, 20) then
    error(what .. ' never came to be\n' .. vim.inspect({ vim.diagnostic.get(), vim.lsp.inlay_hint.get() }))
  end
  io.stdout:write('  ok  ' .. what .. '\n')
end

local function mentions(list, field, text)
  return vim.iter(list):any(function(item)
    return vim.tbl_get(item, unpack(field)):find(text, 1, true)
  end)
end

local function diagnostic(text)
  return function()
    return mentions(vim.diagnostic.get(0), { 'message' }, text)
  end
end

vim.env.PATH = vim.env.COVAUDIT_BIN .. ':' .. vim.env.PATH
vim.lsp.log.set_level('off')
vim.cmd('filetype on')
dofile(here .. '/covaudit.lua')
vim.cmd.edit(vim.fn.fnameescape(crate .. '/tests/interp.rs'))

eventually('a diagnostic at a test', diagnostic('covers 16 of 36 pairs'))
eventually('an inlay hint', function()
  return mentions(vim.lsp.inlay_hint.get({ bufnr = 0 }), { 'inlay_hint', 'label' }, 'alone covers')
end)

-- Neovim does not watch files on Linux, so the server has to.
local config = vim.fn.readfile(crate .. '/covaudit.toml')
local template = 'let xs = $grid; assert!(interpolate::<$T>(&xs, &xs, 1.0, $method, $boundary).is_ok());'
table.insert(config, 2, ('template = "%s"\nfail-under = 100'):format(template))
vim.fn.writefile(vim.split(table.concat(config, '\n'), '\n'), crate .. '/covaudit.toml')
eventually('a warning, once the config on disk sets a gate', function()
  return #vim.diagnostic.get(0, { severity = vim.diagnostic.severity.WARN }) == 3
end)

local before = vim.api.nvim_buf_get_lines(0, 0, -1, true)
vim.fn.search('linear_on_a_uniform_grid')
vim.lsp.buf.code_action({
  apply = true,
  filter = function(action)
    return vim.startswith(action.title, 'Insert all missing cases')
  end,
})
eventually('no gap, after the quick fix', function()
  return #vim.diagnostic.get() == 0
end)

vim.cmd.undo()
assert(vim.deep_equal(vim.api.nvim_buf_get_lines(0, 0, -1, true), before), 'one undo takes the fix back')
eventually('the gaps again, after undo', diagnostic('covers 16 of 36 pairs'))

local client = vim.lsp.get_clients({ name = 'covaudit' })[1]
client:stop(false)
eventually('the end of the server', function()
  return vim.lsp.get_client_by_id(client.id) == nil
end)
