# verso_write_version_script(FILE HEADERS...) writes a linker version script that exports the classes and functions that
# the headers declare, and nothing else. It relies on the formatter, which starts only such declarations in column 0.
function(verso_write_version_script script)
    set(name "[A-Za-z_][A-Za-z_0-9]*")
    set(class "\n(class|struct) (\\[\\[nodiscard\\]\\] )?(${name})[^\n;]*{")
    set(function "\n([A-Za-z[][^\n(={;]*[ &*])?(${name})\\(")

    set(symbols "")
    foreach(header ${ARGN})
        file(READ ${header} text)
        # A template is instantiated by its user. Ours would name private types.
        string(REGEX REPLACE "\ntemplate [^\n]*\n[^\n]*" "" text "${text}")
        string(REGEX MATCHALL "\nnamespace [a-z_:]+" namespaces "${text}")
        string(REGEX MATCHALL "${class}" classes "${text}")
        string(REGEX MATCHALL "${function}" functions "${text}")
        list(TRANSFORM namespaces REPLACE "\nnamespace (verso(::)?)?" "verso::")
        list(TRANSFORM classes REPLACE "${class}" "\\3")
        list(TRANSFORM functions REPLACE "${function}" "\\2")

        foreach(namespace ${namespaces})
            foreach(declared ${classes} ${functions})
                verso_mangle(${namespace}::${declared} mangled)
                list(APPEND symbols _ZN${mangled}* _ZN[KORV]${mangled}* _ZNK[OR]${mangled}* _ZT[ISV]N${mangled}*)
            endforeach()
        endforeach()
    endforeach()

    list(REMOVE_DUPLICATES symbols)
    list(JOIN symbols ";\n" symbols)
    file(CONFIGURE OUTPUT ${script} CONTENT "{\nglobal:\n${symbols};\nlocal: *;\n};\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
endfunction()

# verso::Device is 5verso6Device in the Itanium C++ ABI.
function(verso_mangle qualified_name result)
    string(REPLACE "::" ";" parts ${qualified_name})
    set(mangled "")
    foreach(part ${parts})
        string(LENGTH ${part} length)
        string(APPEND mangled ${length}${part})
    endforeach()
    set(${result} ${mangled} PARENT_SCOPE)
endfunction()
