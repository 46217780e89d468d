# The first call stands in a function, in a subfolder, and names a target of another folder.
function(enable target)
    ferry_enable(${target} ACCELERATORS ${GPU})
endfunction()
enable(early)
