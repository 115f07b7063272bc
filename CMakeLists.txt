cmake_minimum_required(VERSION 3.28)
project(MSKAI)

# Whoever publishes the extension gives the address of its repository.
set(MSKAI_REPOSITORY "https://example.org/MSKAI" CACHE STRING "Web address of the repository")
set(EXTENSION_HOMEPAGE "${MSKAI_REPOSITORY}#readme")
set(EXTENSION_CONTRIBUTORS "The MSK AI contributors")
set(EXTENSION_DESCRIPTION "Musculoskeletal CT, ultrasound and MRI methods that run on a laptop. Research software.")
set(EXTENSION_ICONURL "${MSKAI_REPOSITORY}/raw/main/Resources/MSKAI.png")
set(EXTENSION_SCREENSHOTURLS "${MSKAI_REPOSITORY}/raw/main/docs/images/elbow.png")
set(EXTENSION_DEPENDS "NA")

find_package(Slicer REQUIRED)
include(${Slicer_USE_FILE})

# The package goes beside the modules, which is on Slicer's Python path. Its resources go inside it.
function(mskai_add_to_package target source destination)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${source} ${ARGN})
  ctkMacroCompilePythonScript(
    TARGET_NAME ${target}
    RESOURCES ${files}
    SOURCE_DIR ${source}
    DESTINATION_DIR ${CMAKE_BINARY_DIR}/${Slicer_QTSCRIPTEDMODULES_LIB_DIR}/${destination}
    INSTALL_DIR ${Slicer_INSTALL_QTSCRIPTEDMODULES_LIB_DIR}/${destination}
    NO_INSTALL_SUBDIR
  )
endfunction()

macro(mskai_add_module name)
  slicerMacroBuildScriptedModule(NAME ${name} SCRIPTS ${name}.py RESOURCES Resources/Icons/${name}.png WITH_GENERIC_TESTS)
  if(BUILD_TESTING)
    slicer_add_python_unittest(SCRIPT ${name}.py)
  endif()
endmacro()

configure_file(pyproject.toml project/pyproject.toml COPYONLY)
mskai_add_to_package(MSKAIPackage ${PROJECT_SOURCE_DIR}/mskai mskai mskai/*.py)
mskai_add_to_package(MSKAIResources ${PROJECT_SOURCE_DIR}/Resources mskai/resources Resources/*)
mskai_add_to_package(MSKAIRequirements ${PROJECT_BINARY_DIR}/project mskai/resources ${PROJECT_BINARY_DIR}/project/*)

add_subdirectory(ElbowCTReconstruction)
add_subdirectory(FlexICLSegmenter)

include(${Slicer_EXTENSION_GENERATE_CONFIG})
include(${Slicer_EXTENSION_CPACK})
